# shellcheck shell=bash
experiment "Does a mapping read as well as read calls, given the right advice?" \
    "the Linux manual, in madvise(2). It gives no figures, so the bounds are our own expectations" \
    "Blocks of 8 KiB, through a mapping with each kind of advice and through pread. The mapping's consumer touches
each page and copies nothing. Random runs read a small part of the file, so what a fault reads around it is mostly waste."

data data "$(by_scale 8M 512M 10G)"
random=(random-read data '{distance}' "$(by_scale 50 2000 40000)" --no-repeat)
sweep mapped 9 distance=0 advice=normal,random distance=0,20 \
    -- "${random[@]}" --backend mmap --advice '{advice}'
sweep random 9 distance=0 backend=fadvise,mmap distance=0,20 \
    -- "${random[@]}" --backend '{backend}' --advice random
sweep scans 7 advice=normal backend=pread,mmap advice=normal,sequential,random \
    -- sequential-read data --size "$(by_scale 1M 128M 2G)" --backend '{backend}' --advice '{advice}'
sweep cached 9 backend=pread backend=pread,mmap \
    -- random-read data 0 "$(by_scale 500 500000 5000000)" --size "$(by_scale 1M 128M 1G)" --cache warm --backend '{backend}'

ratio random distance=20 backend=fadvise backend=mmap
claim "With hints 20 blocks ahead, cold random reads through a mapping keep up with pread" "expected: about 1×" - 1.3
ratio random backend=mmap distance=0 distance=20
claim "Those hints at least halve the mapping's time" "expected: about 0.2×" - 0.5
figure mapped 'advice=normal distance=0' '.device_bytes / .bytes' times
claim "With no advice, the device supplies several times what is used" "expected: 8 times or more" 4 -
figure mapped 'advice=random distance=0' '.device_bytes / .bytes' times
claim "MADV_RANDOM ends that waste" "expected: 1" - 1.1
figure mapped 'advice=normal distance=20' '.device_bytes / .bytes' times
claim "So do hints, with no other advice" "expected: about 1" - 1.5
ratio scans backend=mmap advice=normal advice=random
claim "MADV_RANDOM slows a forward scan severalfold" "expected: over 5×" 3 -
ratio scans advice=sequential backend=pread backend=mmap
claim "With sequential advice, a mapped scan keeps up with pread" "expected: about 1×" - 1.5
ratio cached '' backend=pread backend=mmap
claim "On cached blocks the mapping takes under half of pread's time" "expected: about 0.1×" - 0.5
ratio random distance=0 backend=fadvise backend=mmap
claim "With MADV_RANDOM and no hints, the mapping is slower than pread" "expected: about 2×" 1.2 -

figure random 'backend=mmap distance=0' '.major_faults / .accesses' faults
check "Each block of the mapping takes two major faults" 1.9 2.1
because "Why MADV_RANDOM alone loses to pread" \
    "Each fault reads one page, so a block of two pages waits for the device twice. pread asks for both pages at once."
