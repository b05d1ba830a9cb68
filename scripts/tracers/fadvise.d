/*
 * The twin of fadvise.bt, for DTrace 2 on Linux.
 *
 *     dtrace -Z -s fadvise.d -c './random-read data 20'
 */
#pragma D option quiet

int timed;

foreread$target:::start { timed++; }
foreread$target:::stop { timed--; }

/* 3 is POSIX_FADV_WILLNEED. */
syscall::fadvise64:entry
/pid == $target && timed && arg3 == 3/
{
    self->since = timestamp;
}

syscall::fadvise64:return
/self->since/
{
    @fadvise_ns["fadvise (ns)"] = quantize(timestamp - self->since);
    self->since = 0;
}
