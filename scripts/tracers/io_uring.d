/*
 * The twin of io_uring.bt, for DTrace 2 on Linux.
 *
 *     dtrace -Z -s io_uring.d -c './random-read data 20 --backend io_uring'
 */
#pragma D option quiet

uint64_t since[uint64_t];
int timed;

foreread$target:::start { timed++; }
foreread$target:::stop { timed--; }

/* The second field of both tracepoints is the request's address. */
sdt:::io_uring_submit_req
/pid == $target && timed/
{
    since[arg1] = timestamp;
}

sdt:::io_uring_complete
/since[arg1]/
{
    @io_uring_ns["io_uring (ns)"] = quantize(timestamp - since[arg1]);
    since[arg1] = 0;
}
