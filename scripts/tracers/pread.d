/*
 * The twin of pread.bt, for DTrace 2 on Linux.
 *
 *     dtrace -Z -s pread.d -c './random-read data 20'
 */
#pragma D option quiet

int timed;

foreread$target:::start { timed++; }
foreread$target:::stop { timed--; }

syscall::pread64:entry,
syscall::preadv:entry
/pid == $target && timed/
{
    self->since = timestamp;
}

syscall::pread64:return,
syscall::preadv:return
/self->since/
{
    @pread_ns["pread (ns)"] = quantize(timestamp - self->since);
    self->since = 0;
}
