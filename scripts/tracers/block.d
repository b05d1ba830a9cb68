/*
 * The twin of block.bt, for DTrace 2 on Linux.
 * The io provider sees a read before it is queued or merged, so these times include the queue.
 *
 *     dtrace -Z -s block.d -c './random-read data 20'
 */
#pragma D option quiet

uint64_t since[uint64_t];
int timed;

foreread$target:::start { timed++; }
foreread$target:::stop { timed--; }

io:::start
/pid == $target && timed && (args[0]->b_flags & B_READ)/
{
    since[arg0] = timestamp;
    @block_bytes["block (bytes)"] = sum(args[0]->b_bcount);
}

io:::done
/since[arg0]/
{
    @block_ns["block (ns)"] = quantize(timestamp - since[arg0]);
    since[arg0] = 0;
}
