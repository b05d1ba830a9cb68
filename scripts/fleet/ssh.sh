#!/bin/sh
# Stands in for ssh under clush, whose last two arguments are a node and a command. It adds the
# node's name to the command, which clush cannot, and gives up on a node that falls silent.
set -eu

count=$#
for word; do
    shift
    count=$((count - 1))
    case $count in
    1) node=$word ;;
    0) word="$word $node" ;;
    esac
    set -- "$@" "$word"
done
exec sh "${0%/*}/tether.sh" ssh -oServerAliveInterval=15 -oServerAliveCountMax=4 "$@"
