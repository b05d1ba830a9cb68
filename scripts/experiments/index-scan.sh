#!/bin/sh
# index-scan.sh DISTANCE BACKEND [OPTION]...: an index scan, as `foreread stream` with these options.
# Distance 0 is PostgreSQL without prefetching, where the client reads each block itself.
distance=$1 backend=$2
shift 2
[ "$distance" != 0 ] || exec foreread stream --policy fixed --backend pread "$@"
exec foreread stream --policy pg19 --distance "$distance" --backend "$backend" "$@"
