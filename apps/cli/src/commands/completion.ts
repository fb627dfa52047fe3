import { Argument } from 'commander';
import { act, define, type Family } from '../define.ts';
import { print } from '../output/terminal.ts';

/** Each hands the words up to the cursor to `toolway __complete`, and offers files where that knows nothing. */
const SCRIPTS = {
  bash: `_toolway() {
  local candidate
  COMPREPLY=()
  while IFS= read -r candidate; do
    COMPREPLY+=("$(printf '%q' "$candidate")")
  done < <(toolway __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _toolway toolway`,

  zsh: `#compdef toolway
_toolway() {
  local -a candidates
  candidates=(\${(f)"$(toolway __complete -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#candidates )); then compadd -a candidates; else _files; fi
}
if [[ $funcstack[1] == _toolway ]]; then _toolway "$@"; else compdef _toolway toolway; fi`,

  fish: `function __toolway_complete
  set -l current (commandline -ct)
  set -l words (commandline -opc) "$current"
  set -l candidates (toolway __complete -- $words[2..-1] 2>/dev/null)
  if set -q candidates[1]
    printf '%s\\n' $candidates
  else
    __fish_complete_path "$current"
  end
end
complete -c toolway -f -a '(__toolway_complete)'`,
};

export const completion: Family = (program) => {
  define(program, 'completion', "print a shell's completion script", [
    'completion bash >> ~/.bashrc',
    'completion zsh > "${fpath[1]}/_toolway"',
    'completion fish > ~/.config/fish/completions/toolway.fish',
  ])
    .addArgument(new Argument('<shell>').choices(Object.keys(SCRIPTS)))
    .action((shell: keyof typeof SCRIPTS) => print(SCRIPTS[shell]));

  program.command('__complete [words...]', { hidden: true }).action(
    act(async (_options: object, words: string[]) => {
      for (const candidate of await (await import('../input/candidates.ts')).candidatesFor(program, words))
        print(candidate);
    }),
  );
};
