# Completion of foreread's commands for bash. The build fills in the table from their --help.
# shellcheck shell=bash disable=SC2317 # the table's cases return

# _foreread_table COMMAND: sets $first (subcommands), $options, and $values for each option that
# takes one, where / stands for any path.
_foreread_table() {
    case $1 in
# @TABLE@
    *) return 1 ;;
    esac
}

# _foreread_offer WORDS: those that begin with $current.
_foreread_offer() {
    local word words
    read -ra words <<<"$1"
    for word in "${words[@]}"; do
        [[ $word == / || $word != "$current"* ]] || COMPREPLY+=("$word")
    done
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null
    [[ $1 == */ ]] || compopt +o default 2>/dev/null
    return 0
}

_foreread() {
    local command=${1##*/} current=$2 option='' first='' options='' word at runs=''
    local -A values=()
    COMPREPLY=()
    _foreread_table "$command" || return 0
    [[ $command != foreread-trace ]] || runs=yes

    for ((at = 1; at < COMP_CWORD; at++)); do
        word=${COMP_WORDS[at]}
        if [[ -n $option ]]; then
            [[ $word == = ]] || option= # bash makes three words of --name=value
        elif [[ -n $word && -n ${values[$word]+set} ]]; then
            option=$word
        elif [[ $word == -- && $command == foreread-* ]]; then
            runs=yes options=''
        elif [[ -n $runs ]] && _foreread_table "${word##*/}"; then
            command=${word##*/} runs=''
        elif [[ " $first " == *" $word "* ]]; then
            first='' command+=" $word"
            _foreread_table "$command" || true # an action, such as cache's, has no table
        fi
    done

    if [[ -n $option ]]; then
        _foreread_offer "${values[$option]}"
    elif [[ $current == -* ]]; then
        _foreread_offer "$options"
    elif [[ -n $runs ]]; then
        _foreread_offer "sequential-read random-read prefetch-threads foreread /"
    elif [[ -n $first ]]; then
        _foreread_offer "$first"
    fi
}

complete -o default -F _foreread sequential-read random-read prefetch-threads foreread \
    foreread-sweep foreread-fleet foreread-trace foreread-limit foreread-postgres-check
