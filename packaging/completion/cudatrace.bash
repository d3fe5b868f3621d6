# Completion for cudatrace. Commands and options are read from its own --help.

_cudatrace_offer() {
    mapfile -t COMPREPLY < <(compgen "$@" -- "${COMP_WORDS[COMP_CWORD]}")
}

# The place of the traced program's name among the words, if it comes before the cursor.
_cudatrace_program_index() {
    local index
    for ((index = 1; index <= COMP_CWORD; index++)); do
        case ${COMP_WORDS[index]} in
        -o | --output | --format) ((index++)) ;;
        --) ((index < COMP_CWORD)) && echo $((index + 1)) && return ;;
        -*) ;;
        *) echo "$index" && return ;;
        esac
    done
}

_cudatrace() {
    local program=${1/#\~/$HOME} current=$2 previous=$3 commands command=() start
    commands=$("$program" --help | sed -n '/^Other commands/,/^$/s/^  \([a-z]*\) .*/\1/p')
    if ((COMP_CWORD > 1)) && grep -qxF -- "${COMP_WORDS[1]}" <<<"$commands"; then
        command=("${COMP_WORDS[1]}")
    else
        start=$(_cudatrace_program_index)
    fi

    if [[ $start ]] && ((start < COMP_CWORD)); then
        declare -F _command_offset >/dev/null && _command_offset "$start"
    elif [[ $start ]]; then
        ((start == 1)) || commands=
        _cudatrace_offer -c -W "$commands"
    elif [[ $current == -* ]]; then
        _cudatrace_offer -W "$("$program" "${command[@]}" --help |
            sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p')"
    elif [[ $previous == --format ]]; then
        _cudatrace_offer -W 'text json markdown html'
    elif [[ $previous == --fail-on ]]; then
        _cudatrace_offer -W 'error warning'
    elif [[ $previous == why ]]; then
        _cudatrace_offer -W 'cudart cublas cublasLt cudnn nccl cuda nvrtc nvJitLink cusparse'
    elif [[ $previous == pid ]]; then
        _cudatrace_offer -W "$(cd /proc && echo [0-9]*)"
    fi
}

complete -o default -F _cudatrace cudatrace
