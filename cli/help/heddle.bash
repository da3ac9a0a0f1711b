# shellcheck shell=bash
# Completion for bash. The command itself knows what may come next.

_heddle() {
    local line=${COMP_LINE:0:COMP_POINT} words offers offer
    # Not COMP_WORDS, which is also split at = and :.
    # shellcheck disable=SC2162 # a backslash joins words here as it does on the command line
    read -a words <<<"$line"
    [[ -z $2 && $line == *[[:space:]] ]] && words+=('')
    COMPREPLY=()
    if ! offers=$("${words[0]/#\~/$HOME}" --complete "${words[@]:1}" 2>/dev/null); then
        compopt -o default
        return
    fi
    # Bash replaces only $2, which is the end of the word.
    local kept=${words[-1]%"$2"}
    while IFS=$'\t' read -r offer _; do
        [[ -n $offer ]] && COMPREPLY+=("${offer#"$kept"}")
        [[ $offer == *[=:] ]] && compopt -o nospace
    done <<<"$offers"
    return 0
}

complete -F _heddle heddle
