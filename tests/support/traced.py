"""Reads the files in data/ in every way that moves a position, and prints the CRC-32 of it all.

A replay of its strace has that checksum only if it makes the same reads in the same order.
"""
import fcntl
import os
import subprocess
import threading
import zlib

ODD = 'a, b> "é) = 7\\\n'
log = os.open("read.bytes", os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND)


def keep(*pieces):
    os.write(log, b"".join(pieces))


def vectored(call, fd, *more):
    buffers = [bytearray(5), bytearray(7)]
    call(fd, buffers, *more)
    keep(*buffers)


def in_thread(work):
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()


for name in ("one", "two", ODD):
    with open("data/" + name, "wb") as out:
        out.write(b'") = 9\n<x>\\' + os.urandom(20000))

one = os.open("data/one", os.O_RDWR)
keep(os.read(one, 100), os.pread(one, 50, 7000), os.read(one, 3))
vectored(os.readv, one)
vectored(os.preadv, one, 900)
vectored(os.preadv, one, -1, os.RWF_HIPRI)
same = os.pread(one, 10, os.lseek(one, 0, os.SEEK_CUR))
os.write(one, same)
keep(same, os.read(one, 20))
for copy in (os.dup(one), os.dup2(one, 40), fcntl.fcntl(one, fcntl.F_DUPFD, 50)):
    keep(os.read(copy, 11))
    os.close(copy)
os.lseek(one, -30, os.SEEK_END)
keep(os.read(one, 4096), os.read(one, 4096))
try:
    os.lseek(one, -1, os.SEEK_SET)
except OSError:
    os.lseek(one, 1000, os.SEEK_SET)

directory = os.open("data", os.O_RDONLY)
odd = os.open(ODD, os.O_RDONLY, dir_fd=directory)
keep(os.read(odd, 64))
reader, writer = os.pipe()
os.sendfile(writer, odd, 500, 10)
os.sendfile(writer, odd, None, 10)
os.splice(odd, writer, 10)
keep(os.read(reader, 30))

# A thread's descriptors and directory are everybody's.
in_thread(lambda: (os.chdir("data"), os.close(odd), keep(os.read(one, 8))))
in_thread(lambda: os.dup2(os.open("./two", os.O_RDONLY), 60))
keep(os.read(60, 33))

# A child's are its own, but it moves its parent's positions.
if os.fork() == 0:
    keep(os.read(one, 17))
    os.dup2(60, one)
    keep(os.read(one, 19))
    os.chdir("/")
    os._exit(0)
os.wait()
keep(os.read(one, 5), os.read(60, 6), os.read(os.open("two", os.O_RDONLY), 7))
subprocess.run(["dd", "bs=21", "count=2", "status=none"], stdin=one, stdout=log, check=True)
keep(os.read(one, 9))

print("%08x" % zlib.crc32(os.pread(log, 1 << 20, 0)))
