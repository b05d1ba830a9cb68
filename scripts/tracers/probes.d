/*
 * The twin of probes.bt, for DTrace 2 on Linux.
 *
 *     dtrace -Z -s probes.d -c './random-read data 20'
 */
#pragma D option quiet

foreread$target::: { @fired[probename] = count(); }
foreread$target:::start { @clients["clients"] = max(arg0); }

foreread$target:::hint,
foreread$target:::read
{
    @bytes[probename, "bytes"] = sum(arg1);
    @ns[probename] = quantize(arg2);
}

foreread$target:::wait { @ns[probename] = quantize(arg0); }
foreread$target:::distance { @distance_and_combine[arg0, arg1] = count(); }
