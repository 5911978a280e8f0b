import { isBelowError, type Level } from '../../grouping/levels.ts';
import { findLevel, timeWritten } from '../../grouping/prefix.ts';

const MOST_FORMS = 4;

/** Where the lines of one level have it: ` INFO ` at column 23, behind a time that starts with `2` and has `:` at 13. */
interface Form {
  level: Level;
  field: string;
  column: number;
  first: number;
  colon: number;
}

/** Most of a log is information under a few forms of header. Once one has been read, its like are known at a glance. */
export class Layout {
  private readonly forms: Form[] = [];
  private learned = 0;

  /** The level of a line that has a known form of header. */
  levelOf(line: string): Level | undefined {
    for (const { level, field, column, first, colon } of this.forms) {
      if (line.charCodeAt(0) === first && line.startsWith(field, column) && (colon < 0 || line[colon] === ':'))
        return level;
    }
    return undefined;
  }

  /** `isStamped`: a carrier's time has come off the line. Without a time, a level may be a word of some message. */
  learn(line: string, isStamped: boolean): void {
    const found = findLevel(line);
    const time = timeWritten(line);
    if (
      !found ||
      !isBelowError(found.level) ||
      (time === undefined && !(isStamped && found.word === found.word.toUpperCase()))
    )
      return;
    const column = Math.max(0, found.start - 1);
    const colon = time === undefined ? -1 : line.indexOf(time) + time.indexOf(':');
    const form = {
      level: found.level,
      field: line.slice(column, found.end + 1),
      column,
      first: line.charCodeAt(0),
      colon,
    };
    this.forms[this.learned++ % MOST_FORMS] = form;
  }
}
