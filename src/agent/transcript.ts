import type { Opening, Reply, ToolCall, ToolResult } from '../models/model.ts';
import type { Usage } from '../models/prices.ts';
import { redactProse, redactSource } from '../text/redact.ts';

/** Unlike the renderer's fence, this one changes no printable character: a transcript shows what the model saw. */
function verbatim(text: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  const printable = text.replace(
    /[^\P{Cc}\n\t]|\p{Bidi_Control}/gu,
    (char) => `\\u{${char.charCodeAt(0).toString(16)}}`,
  );
  return `${fence}text\n${printable}\n${fence}`;
}

function describeCall({ name, input }: ToolCall, mask: (text: string) => string): string {
  const fields = Object.entries(typeof input === 'object' ? (input ?? {}) : { input }).map(([field, value]) => {
    const text = mask(typeof value === 'string' ? value : JSON.stringify(value ?? null));
    return `${mask(field)}:${text.includes('\n') ? '\n' : ' '}${text}`;
  });
  return [mask(name), ...fields].join('\n');
}

function describeUsage({ input, cacheRead, cacheWrite, output }: Usage): string {
  return `Tokens: ${input} input, ${cacheRead} cache read, ${cacheWrite} cache write, ${output} output.`;
}

/** All that a model was sent and said, as Markdown. What it was sent is redacted already. */
export class Transcript {
  private readonly parts: string[] = [];
  private replies = 0;

  constructor(modelId: string, { system, tools }: Opening) {
    this.parts.push(`# Conversation with ${modelId}`);
    this.add('## System prompt', system);
    this.add(
      '## Tools',
      tools.map((t) => `${t.name}: ${t.description}\n${JSON.stringify(t.inputSchema)}`).join('\n\n'),
    );
  }

  message(text: string): void {
    this.add('## Message', text);
  }

  reply({ text, calls, usage, flaw }: Reply, holdsCode: (call: ToolCall) => boolean): void {
    this.replies += 1;
    this.parts.push(`## Reply ${this.replies}${flaw ? ` (${flaw})` : ''}`);
    if (usage) this.parts.push(describeUsage(usage));
    if (text) this.parts.push(verbatim(redactProse(text)));
    for (const [at, call] of calls.entries()) {
      this.add(`### Call ${at + 1}`, describeCall(call, holdsCode(call) ? redactSource : redactProse));
    }
  }

  results(results: readonly ToolResult[]): void {
    for (const [at, { text, isError }] of results.entries())
      this.add(`### ${isError ? 'Error' : 'Result'} ${at + 1}`, text);
  }

  add(heading: string, text: string): void {
    this.parts.push(heading, verbatim(text));
  }

  toString(): string {
    return `${this.parts.join('\n\n')}\n`;
  }
}
