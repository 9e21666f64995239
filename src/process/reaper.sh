# Cleans up when firedrill ends, however it ends: its exit closes our standard input, even after kill -9.
# $1 is firedrill's temporary folder. Each input line is "+ GROUP SIGNAL" or "- GROUP", for a process group.
trap '' INT TERM HUP
groups=
while read -r change group signal; do
  if [ "$change" = + ]; then
    groups="$groups $group:$signal"
  else
    kept=
    for entry in $groups; do
      [ "${entry%:*}" = "$group" ] || kept="$kept $entry"
    done
    groups=$kept
  fi
done

if [ -n "$groups" ]; then
  for entry in $groups; do kill -s "${entry#*:}" -- "-${entry%:*}"; done
  for _ in 1 2 3 4 5 6 7 8 9 10; do
    sleep 0.1
    alive=
    for entry in $groups; do kill -s 0 -- "-${entry%:*}" && alive="$alive $entry"; done
    groups=$alive
    [ -n "$groups" ] || break
  done
  for entry in $groups; do kill -s KILL -- "-${entry%:*}"; done
fi
rm -rf -- "$1" || { sleep 0.5; chmod -R u+rwX "$1"; rm -rf -- "$1"; }
