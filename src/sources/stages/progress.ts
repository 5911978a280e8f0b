import {
  CAUSE,
  CLOSER,
  endsTraceback,
  headOf,
  INDENTED,
  isPythonFrame,
  isRubyRaise,
  kindOf,
  type LineKind,
  leadsOn,
  TRACEBACK,
} from './line-kinds.ts';
import { NAMES_EXCEPTION, statesFailure } from './wording.ts';

/** Where an entry stands, after the lines that it has so far. */
export class Progress {
  /** What its first line says. */
  readonly kind: LineKind;
  hasFrames = false;
  hasException = false;
  endsInFrame = false;
  /** Whether its last line was part of an exception's message, which the next line may go on with. */
  inMessage = false;
  inTraceback = false;
  /** Whether the traceback's frames still have their indentation. */
  isIndented = true;
  isFragment = false;
  awaitsLine = false;
  /** Whether its last line announces more, or its header had no message at all. */
  leadsIn = false;
  openBrackets = 0;
  /** The last line on which Ruby said where an error was raised. */
  rubyRaise = '';
  private hasTraceback = false;
  private readonly firstLine: string;

  constructor(firstLine: string, kind: LineKind) {
    this.kind = kind;
    this.firstLine = firstLine;
    this.isFragment = kind === 'frame' || (kind === 'detail' && !statesFailure(firstLine));
    this.follow(firstLine, kind);
    this.leadsIn ||= firstLine === '';
  }

  get isInTrace(): boolean {
    return this.inTraceback || this.endsInFrame || this.inMessage;
  }

  /** Follows the lines of a record after its first. */
  followRest(text: string): void {
    if (text.includes('\n'))
      for (const line of text.trim().split('\n').slice(1)) this.follow(headOf(line), kindOf(headOf(line)));
  }

  /** For an indented line under frames, which is one more of them or the code that it quotes. */
  followIndented(line: string): void {
    this.endsInFrame ||= line.includes('at ');
    this.inMessage &&= !this.endsInFrame;
    this.awaitsLine = false;
    this.leadsIn = false;
  }

  follow(line: string, kind: LineKind): void {
    const text = line.trim();
    if (text === '') return;
    const isEnd = this.inTraceback && kind !== 'frame' && !INDENTED.test(line) && endsTraceback(line);
    const isHead =
      kind !== 'frame' && (isEnd || CAUSE.test(line) || (!INDENTED.test(line) && NAMES_EXCEPTION.test(line)));
    if (kind === 'frame' && isPythonFrame(line)) {
      this.isFragment ||= !this.hasTraceback && !this.hasException && !/Stack \(most|:$/.test(this.firstLine);
      this.inTraceback = !/^\s*\|/.test(line);
      this.isIndented = /^[\s>]/.test(line);
    }
    if (TRACEBACK.test(line))
      [this.inTraceback, this.hasTraceback] = [!text.startsWith('+') && !text.startsWith('|'), true];
    if (isEnd) this.inTraceback = false;
    this.hasFrames ||= kind === 'frame';
    this.hasException ||= isHead || kind === 'exception' || kind === 'crash';
    this.endsInFrame = kind === 'frame';
    this.inMessage = kind !== 'frame' && (isHead || kind === 'exception' || kind === 'crash' || this.inMessage);
    this.awaitsLine = leadsOn(line, this.firstLine);
    // PowerShell wraps a long line after a space.
    this.leadsIn =
      /[:,]$/.test(text) || (line.length > 60 && line.endsWith(' ')) || (this.firstLine === '' && !this.hasFrames);
    if (CLOSER.test(line)) this.openBrackets = Math.max(0, this.openBrackets - 1);
    else if (/[{[]$/.test(text) && !/^[\]}]/.test(text)) this.openBrackets++;
    if (isRubyRaise(line)) this.rubyRaise = line;
  }
}
