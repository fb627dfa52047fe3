/** Both count from 1. */
export interface Place {
  readonly line: number;
  readonly column: number;
}

/** Something wrong at one place of a file. Its message never quotes a value that may be a secret. */
export class Fault extends Error {
  constructor(
    readonly place: Place,
    message: string,
  ) {
    super(message);
  }
}

/** An entry of a file, such as the `server` called `wiki`. */
export interface Subject {
  readonly kind: string;
  readonly name: string;
}

export interface Finding extends Place {
  /** A problem is something that could not be applied. A note is about what was left out or kept on purpose. */
  readonly kind: 'problem' | 'note';
  readonly text: string;
  /** The entry that is left out for this reason. */
  readonly skipped?: Subject | undefined;
}

const MOST_SHOWN = 100;

/** Collects what the user is told about a file. */
export class Findings {
  constructor(readonly all: Finding[] = []) {}

  problem({ line, column }: Place, text: string, skipped?: Subject): void {
    this.all.push({ kind: 'problem', line, column, text, skipped });
  }

  note({ line, column }: Place, text: string, skipped?: Subject): void {
    this.all.push({ kind: 'note', line, column, text, skipped });
  }

  /** In the order of the file. */
  sentences(kind: Finding['kind']): string[] {
    const found = this.all.filter((one) => one.kind === kind).sort((a, b) => a.line - b.line || a.column - b.column);
    const shown = found.slice(0, MOST_SHOWN).map(({ line, column, text }) => `Line ${line}, column ${column}: ${text}`);
    return found.length > MOST_SHOWN ? [...shown, `${found.length - MOST_SHOWN} more are not shown.`] : shown;
  }
}
