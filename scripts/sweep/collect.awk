# Succeeds if its line is a whole record of this sweep from this node. A dying node can send half.

is_record($0) {
    read_labels($0, labels)
    is_good = labels["sweep"] == ENVIRON["fingerprint"] "" && labels["host"] == ENVIRON["node"] ""
}

END {
    exit !is_good
}
