/*
 * The times of one command's reads and hints on FreeBSD, as Thomas Munro measured them. It needs
 * none of our probes, so it takes any program, and covers the whole process.
 * It has never been run on FreeBSD.
 *
 *     dtrace -s freebsd.d -c './random-read data 20'
 */
#pragma D option quiet

syscall::pread:entry,
syscall::preadv:entry
/pid == $target/
{
    self->read_since = timestamp;
}

syscall::pread:return,
syscall::preadv:return
/self->read_since/
{
    @pread_ns["pread (ns)"] = quantize(timestamp - self->read_since);
    self->read_since = 0;
}

/* 3 is POSIX_FADV_WILLNEED. */
syscall::posix_fadvise:entry
/pid == $target && arg3 == 3/
{
    self->hint_since = timestamp;
}

syscall::posix_fadvise:return
/self->hint_since/
{
    @fadvise_ns["fadvise (ns)"] = quantize(timestamp - self->hint_since);
    self->hint_since = 0;
}
