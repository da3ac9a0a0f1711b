# Completion for fish. The command itself knows what may come next.

function __heddle_complete
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l word (commandline --current-token --cut-at-cursor)
    set -l program (string replace --regex '^~' $HOME -- $words[1])
    $program --complete $words[2..] "$word" 2>/dev/null
end

complete --command heddle --no-files --arguments '(__heddle_complete)'
complete --command heddle --force-files --condition 'not __heddle_complete >/dev/null'
