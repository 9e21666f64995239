/**
 * The shell code that copies a run's standard input. A file is read a second time. A pipe or a socket gets a copier:
 *
 *     caller ──▶ tee ──▶ PID.feed ──▶ the program
 *                 └────▶ PID.spare ──▶ head ──▶ PID.input
 */
import { shellQuote } from "../../util/text.js";
import { tool } from "./tools.js";

export const INPUT_BYTES = 1024 * 1024;

/** What a run's line says of its input. With no mark it has none, or none was wanted. */
export const INPUT_MARKS = { copying: "<", copied: "=", unreadable: "~" } as const;

export interface InputFiles {
  /** Exists while input is wanted. */
  wanted: string;
  /** Holds `copierScript()`. */
  copier: string;
  /** Holds the files of each run, which begin with its process id. */
  folder: string;
}

/** One byte more than is kept shows that there was more. */
function keepStart(): string {
  return `${tool("head")} -c ${INPUT_BYTES + 1}`;
}

/**
 * Gets the start of the run's file names, the caller's end on 3, `PID.feed` on 5 and `PID.control` on 6. It ends with
 * the input, or when `stop` is written to `PID.control`, and leaves the exit status of `tee` in `PID.status`.
 */
export function copierScript(): string {
  return [
    "#!/bin/sh",
    // Both ends are opened here, so that the reader never waits for a `tee` that was stopped before it opened its own.
    'exec 4<>"$1.spare" 7<"$1.spare" 8>"$1.spare" 4<&-',
    `LC_ALL=C ${tool("tee")} "$1.spare" <&3 >&5 2>"$1.errors" 3<&- 5>&- 7<&- &`,
    "tee=$!",
    "exec 3<&- 5>&- 8>&-",
    `{ ${keepStart()} >"$1.input"; ${tool("cat")} >/dev/null; echo ended >&6; } <&7 &`,
    "read -r word <&6",
    '[ "$word" = ended ] || kill -KILL $tee',
    "wait $tee",
    "status=$?",
    "wait",
    'echo $status >"$1.status"',
    "",
  ].join("\n");
}

/** A signal to the caller's whole group must not cut the input of a program that outlives it. */
const IGNORE_SIGNALS = "trap '' HUP INT QUIT TERM USR1 USR2 ALRM PIPE";

/** Sets `_input` to the run's mark. The descriptors that it borrows are the caller's again afterwards. */
export function copyInput({ wanted, copier, folder }: InputFiles): string[] {
  const run = `${shellQuote(folder)}/$$`;
  const mark = (kind: keyof typeof INPUT_MARKS): string => `_input='${INPUT_MARKS[kind]}'`;
  // From a subshell, so that the program has no child that it did not start.
  const start = `(${IGNORE_SIGNALS}; ${shellQuote(copier)} ${run} </dev/null >/dev/null 2>&1 4<&- 7<&- 8<&- 9<&- &)`;
  // Opened anew, which only /proc allows, so that the program's place in the file stays.
  const reread = "read -r _ at </proc/self/fdinfo/3 && exec 4</proc/self/fd/3";
  return [
    "_input=",
    `if [ -e ${shellQuote(wanted)} ] && [ -e /dev/stdin ] && ! [ /dev/stdin -ef /dev/null ]; then`,
    mark("unreadable"),
    "if [ -f /dev/stdin ]; then",
    `(${reread} && ${tool("tail")} -c +$((at + 1)) <&4 | ${keepStart()} >${run}.input) 3<&0 2>/dev/null && ${mark("copied")}`,
    // A copier reads ahead, and would take from a pipe what is meant for the loop that runs the program.
    "elif [ /dev/stdin -ef /proc/$PPID/fd/0 ]; then :",
    `elif { [ -p /dev/stdin ] || [ -S /dev/stdin ]; } && ${tool("mkfifo")} ${run}.feed ${run}.spare ${run}.control 2>/dev/null; then`,
    // While 4 holds both ends, neither waits for the other to be opened.
    `{ exec <${run}.feed; ${start}; } 3<&0 4<>${run}.feed 5>${run}.feed 6<>${run}.control`,
    mark("copying"),
    "fi",
    "fi",
  ];
}
