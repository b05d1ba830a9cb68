#!/bin/sh
# Fails if an include points up the layers of docs/architecture.md, or across within layer 1.
set -eu
cd "${1:-src}"

grep -rn '^#include "' . | awk -F'[:/"]' '
    BEGIN {
        n = split("foreread base os;pattern policy pool record render;backend trace wal;stream sim;run;" \
            "jobfile tune report schedule suite follow doctor;cmd", layers, ";")
        for (i = 1; i <= n; i++)
            for (j = split(layers[i], names, " "); j > 0; j--)
                layer[names[j]] = i - 1
    }
    {
        from = $2
        match($0, /"[^\/"]*/)
        to = substr($0, RSTART + 1, RLENGTH - 1)
        if (!(from in layer) || !(to in layer) || layer[to] > layer[from] ||
            (layer[from] == 1 && layer[to] == 1 && from != to)) {
            print "include points the wrong way: " $0
            failed = 1
        }
    }
    END { exit failed }
'
