#compdef sequential-read random-read prefetch-threads foreread foreread-sweep foreread-fleet foreread-trace foreread-limit foreread-postgres-check
# Completion of foreread's commands for zsh. The build fills in the table from their --help.

# _foreread_table COMMAND: sets $first (subcommands) and $specs (for _arguments).
_foreread_table() {
    case $1 in
# @TABLE@
    *) return 1 ;;
    esac
}

local command=$service
local -a first specs
local -i before=0

# The scripts run a command, which has its own completion.
case $command in
foreread-trace) [[ $words[2] == -* ]] || before=1 ;;
foreread-*) before=$words[(i)--] ;;
esac
if ((before > 0 && before < CURRENT)); then
    shift $before words
    ((CURRENT -= before))
    _normal
    return
fi

_foreread_table $command
while ((CURRENT > 2)) && _foreread_table "$command $words[2]"; do
    command+=" $words[2]"
    shift words
    ((CURRENT--))
done
(($#first == 0)) || specs+=('1:command:{_describe command first}')
_arguments -s -S : $specs '*:file:_files'
