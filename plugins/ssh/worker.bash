# The request loop of a worker, for bash 4.4 with GNU coreutils and findutils.
#
# A request is a line "SCRIPT_BYTES INPUT_BYTES" and a script, then any input
# between a "<" and a line "end"; nothing runs until all is here. The script sets
# tcs_mark, tcs_timeout, tcs_finish and tcs_body, and calls tcs_run or tcs_relay.
# The reply is MARK output MARK on each stream, then "CODE STOPPED_BY\n" on
# stdout. An empty line cancels.

tcs_serve() {
  local script_bytes input_bytes
  tcs_env=$(type -P env) tcs_nice=$(type -P nice)
  exec 4>&2 2>/dev/null 6</dev/null # only commands write to the channel's stderr
  while read -r script_bytes input_bytes; do
    [[ $script_bytes ]] || continue # a cancellation that came too late
    IFS= read -r -N "$script_bytes" tcs_script || exit
    if ((input_bytes)); then
      # dd holds the whole input, and passes on its first byte only once it has the last.
      exec 6< <(exec dd bs=$((input_bytes + 1)) count=1 iflag=fullblock status=none <&0 4>&-)
      read -r -N 1 -u 6 _ && read -r _ || exit
    fi
    eval "$tcs_script"
    exec 6</dev/null
  done
}

tcs_run() {
  local job code stopped_by
  printf %s "$tcs_mark" >&4
  printf %s "$tcs_mark"
  set -m # for a process group of its own
  (eval "$tcs_body") <&6 2>&4 4>&- 5>&- 6<&- &
  job=$!
  set +m
  exec 7< <(tcs_watch "$job" <&0 4>&- 5>&- 6<&-)
  wait "$job"
  code=$?
  # A watcher that has spoken is left to finish. SIGTERM would not do for the
  # other kind, since bash can lose that signal just after a fork.
  read -t 0 -u 7 || kill -KILL $!
  read -r -d '' -u 7 stopped_by
  exec 7<&-
  ((tcs_finish)) || kill -KILL -- "-$job"
  printf %s "$tcs_mark" >&4
  printf '%s%s %s\n' "$tcs_mark" "$code" "${stopped_by:-itself}"
}

# One read notices all three reasons to stop: a cancellation (0), the end of the
# link (1) and the deadline (over 128).
tcs_watch() {
  local started=$SECONDS reason i
  read -r -t "$tcs_timeout" _
  reason=$?
  if ((reason == 1 && tcs_finish)); then
    i=$((${tcs_timeout%.*} + 1 - (SECONDS - started)))
    read -r -t $((i > 0 ? i : 1)) _ </dev/fd/1 # a sleep that is no process of its own
  fi
  if ((reason > 128)); then printf deadline; else printf request; fi
  kill -TERM -- "-$1"
  for ((i = 0; i < 16; i++)); do
    kill -0 -- "-$1" || break
    sleep 0.05
  done
  kill -KILL -- "-$1"
}

# Runs behind two cats, which are killed when the reply is acknowledged by a line
# that is not empty. A daemon that kept the command's output then has no way
# into a later reply.
tcs_relay() {
  set -m
  ({ {
    tcs_run
    while read -r ack && [[ -z $ack ]]; do :; done
    kill -KILL 0
  } 4>&1 >&5 | cat >&4; } 5>&1 | cat) <&0 &
  set +m
  wait $!
}

# Failures end like those of coreutils, in words that the plugin classifies.
tcs_fail() {
  printf '%q: %s\n' "$1" "$2" >&2
  exit 1
}

tcs_real() {
  local path part
  for path; do
    for ((;;)); do
      [[ ! -L $path ]] || tcs_fail "$path" 'Symbolic link in the way'
      part=${path%/*}
      [[ $part && $part != "$path" ]] || break
      path=$part
    done
  done
}

tcs_absent() {
  local path
  for path; do [[ ! -e $path && ! -L $path ]] || tcs_fail "$path" 'File exists'; done
}

tcs_regular() {
  local path
  for path; do
    [[ ! -L $path ]] || tcs_fail "$path" 'Symbolic link in the way'
    [[ -e $path ]] || stat -- "$path" >/dev/null || exit
    [[ -f $path ]] || tcs_fail "$path" 'Not a regular file'
  done
}

# Sets resolved to the real path, "" for the root, or to a link after too many.
# realpath -m would never return from a link such as a -> a/b.
tcs_resolve() {
  local rest=$1/ part links=0 target
  resolved=
  while [[ $rest ]]; do
    part=${rest%%/*} rest=${rest#*/}
    case $part in
    '' | .) continue ;;
    ..) resolved=${resolved%/*} ;;
    *) resolved+=/$part ;;
    esac
    [[ -L $resolved ]] || continue
    ((++links <= 40)) || return 0
    [[ ${link_texts[$resolved]} ]] || link_texts[$resolved]=$(readlink -n -- "$resolved" && echo /)
    target=${link_texts[$resolved]}
    [[ $target ]] || tcs_fail "$resolved" 'The link changed while it was read'
    rest=$target$rest resolved=${resolved%/*}
    [[ $target != /* ]] || resolved=
  done
}

# tcs_stat FORMAT PARENT..., with the paths in the arrays parent (an index) and name.
# Prints the real parents; then "INDEX TARGET" for each path that is a link, and an
# empty field; then a record for each path, and each link's target, that exists.
tcs_stat() {
  local format=$1 path real=() entries=() targets=() i resolved
  local -A link_texts
  for path in "${@:2}"; do
    tcs_resolve "$path"
    real+=("$resolved")
  done
  printf '%s\0' "${real[@]}"
  for i in "${!name[@]}"; do
    entries[i]=${real[parent[i]]}${name[i]}
    [[ -L ${entries[i]:=/} ]] || continue
    tcs_resolve "${entries[i]}"
    targets+=("${resolved:=/}")
    printf '%s %s\0' "$i" "$resolved"
  done
  printf '\0'
  find "${entries[@]}" "${targets[@]}" -maxdepth 0 -printf "$format" || :
}

# tcs_read PATH OFFSET LENGTH FROM BELOW prints a record with no path, then the
# bytes, unless the size is at least FROM and less than BELOW.
tcs_read() {
  local head fields start=$2 length=$3
  tcs_real "$1"
  head=$(find "$1" -maxdepth 0 -printf '%y %s %m %T@') || exit
  printf '%s\0\0\0' "$head"
  fields=($head)
  ((start >= 0)) || ((start = start + fields[1] > 0 ? start + fields[1] : 0))
  ((length <= fields[1] - start)) || ((length = fields[1] - start))
  [[ ${fields[0]} == f ]] && ((length > 0 && (fields[1] < $4 || fields[1] >= $5))) || return 0
  exec dd if="$1" skip="$start" count="$length" bs=128K iflag=skip_bytes,count_bytes,nofollow,nonblock status=none
}

# Prints "CHECKSUM LENGTH" for each of the arrays paths and lengths. Whole files
# share one cksum if plain_names is set.
tcs_sum() {
  local found expected whole=() sums=() i next=0
  set -o pipefail
  found=$(find "${paths[@]}" -maxdepth 0 -printf '%y%s ') || exit
  printf -v expected 'f%s ' "${lengths[@]}"
  if [[ $found == "$expected" ]] && ((plain_names)); then
    cksum -- "${paths[@]}" | cut -d ' ' -f 1,2
    return
  fi
  found=($found)
  for i in "${!paths[@]}"; do
    [[ ${found[i]} == f* ]] || tcs_regular "${paths[i]}"
    [[ ${found[i]} != "f${lengths[i]}" ]] || ((!plain_names)) || whole[i]=${paths[i]}
  done
  if ((${#whole[@]})); then
    found=$(cksum -- "${whole[@]}" | cut -d ' ' -f 1,2) || exit
    sums=($found)
  fi
  for i in "${!paths[@]}"; do
    if [[ ${whole[i]} ]]; then
      echo "${sums[next]} ${sums[next + 1]}"
      ((next += 2))
    else
      head -c "${lengths[i]}" -- "${paths[i]}" | cksum || exit
    fi
  done
}

# Left to itself, mv would copy across file systems, which is not atomic.
tcs_same_device() {
  local devices
  devices=$(stat -c %d -- "$1" "$2") || exit
  [[ ${devices%$'\n'*} == "${devices#*$'\n'}" ]] || tcs_fail "$2" 'Invalid cross-device link'
}

# mv -n may pass over a file in silence, which is then still there.
tcs_move_exclusive() {
  local name status
  mv -n -t "$1" -- "${names[@]}"
  status=$?
  for name in "${names[@]}"; do [[ ! -e $name && ! -L $name ]] || tcs_absent "$1/$name"; done
  return "$status"
}
