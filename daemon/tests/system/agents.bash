# Stands in for Claude Code: it keeps the same files, and asks for each of its arguments, in turn,
# whether it may be run. Verdicts go to the file `verdicts`.

mkdir -p .claude/sessions .claude/projects/project
printf '{"sessionId": "talk-1", "cwd": "%s"}' "$PWD" > ".claude/sessions/$$.json"
row() {
  printf '{"type": "%s", "message": {"content": [%s]}}\n' "$1" "$2" >> .claude/projects/project/talk-1.jsonl
}
report() { printf '\033]7501;app=claude-code:state=%s\007' "$1"; }
draw() {
  local marks=(' ' ' ')
  marks[position]=❯
  printf '\033[?2026h\033[H\033[2J─────\n Bash command\n╌╌╌╌╌\n %s\n╌╌╌╌╌\n' "$1"
  printf ' Do you want to proceed?\n %s 1. Yes\n %s 2. No\n\n esc to cancel\033[?2026l' "${marks[@]}"
}

stty -icanon -echo
printf '\033[?2004h'
row user '{"type": "text", "text": "Tidy up"}'
for command; do
  call=call$((++calls)) position=0 verdict=
  row assistant "{\"type\": \"tool_use\", \"id\": \"$call\", \"name\": \"Bash\", \"input\": {\"command\": \"$command\"}}"
  report blocked:kind=permission
  while [ -z "$verdict" ]; do
    draw "$command"
    IFS= read -rn1 key
    [ "$key" != $'\033' ] || read -rn2 -t1 key || verdict=denied
    case $key in
      '[A') position=0 ;;
      '[B') position=1 ;;
      '') [ -n "$verdict" ] || { [ $position = 0 ] && verdict=allowed || verdict=denied; } ;;
    esac
  done
  echo "$verdict $command" >> verdicts
  row user "{\"type\": \"tool_result\", \"tool_use_id\": \"$call\", \"content\": \"$verdict\"}"
  printf '\033[H\033[2J'
  report working
done
row assistant '{"type": "text", "text": "## All **tidy**"}'
report done
read -r
