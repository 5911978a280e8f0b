import type {
  ContentBlockParam,
  MessageCreateParamsNonStreaming,
  TextBlockParam,
  ToolResultBlockParam,
} from '@anthropic-ai/sdk/resources/messages';
import { z } from 'zod';
import type { Conversation, Model, Opening, Reply, SendOptions, Turn } from './model.ts';
import type { Price } from './prices.ts';

/** What the Anthropic, Vertex and Bedrock clients have in common. */
interface ClaudeClient {
  messages: {
    create(
      body: MessageCreateParamsNonStreaming,
      options: { signal: AbortSignal; maxRetries: number },
    ): Promise<unknown>;
  };
}

type HistoryItem =
  | { role: 'user'; content: (TextBlockParam | ToolResultBlockParam)[] }
  | { role: 'assistant'; content: ContentBlockParam[] };

const tokens = z.number().nullish();

/** Blocks are loose, because thinking must go back exactly as it came. */
const messageSchema = z.object({
  content: z.array(z.looseObject({ type: z.string(), text: z.string().optional() })),
  stop_reason: z.string().nullish(),
  usage: z
    .object({
      input_tokens: z.number(),
      cache_read_input_tokens: tokens,
      cache_creation_input_tokens: tokens,
      output_tokens: z.number(),
    })
    .transform((usage) => ({
      input: usage.input_tokens,
      cacheRead: usage.cache_read_input_tokens ?? 0,
      cacheWrite: usage.cache_creation_input_tokens ?? 0,
      output: usage.output_tokens,
    }))
    .optional(),
});
const toolUseSchema = z.object({ id: z.string(), name: z.string(), input: z.unknown() });

const FLAWS = new Map<unknown, Reply['flaw']>([
  ['max_tokens', 'cut-off'],
  ['schema_enforcement_failed', 'malformed'],
  ['refusal', 'refused'],
  ['model_context_window_exceeded', 'refused'],
]);

const BREAKPOINT = { cache_control: { type: 'ephemeral' } } as const;

/**
 * A copy with the rolling breakpoint on the last block. The one of the step before is kept too:
 * the cache looks back only 20 blocks, and a reply with many calls adds more than that.
 */
function withBreakpoints(history: readonly HistoryItem[]): HistoryItem[] {
  const marked = history.filter(({ role }) => role === 'user').slice(-2);
  return history.map((entry) => {
    if (entry.role !== 'user' || !marked.includes(entry)) return entry;
    const last = entry.content.at(-1);
    return { ...entry, content: entry.content.map((block) => (block === last ? { ...block, ...BREAKPOINT } : block)) };
  });
}

type Block = z.infer<typeof messageSchema>['content'][number];

/** The API writes blank text, and turns that end in thinking, but refuses both in a history. */
function forHistory(content: Block[]): Block[] {
  const blocks = content.filter(({ type, text }) => type !== 'text' || text?.trim());
  return blocks.slice(0, blocks.findLastIndex(({ type }) => !type.endsWith('thinking')) + 1);
}

/** Sends no sampling parameter, no `thinking` and no `tool_choice`: current models refuse them, or drop the cache. */
class ClaudeConversation implements Conversation {
  private readonly history: HistoryItem[] = [];
  private callIds: string[] = [];

  constructor(
    private readonly client: ClaudeClient,
    private readonly model: string,
    private readonly opening: Opening,
  ) {}

  async send(turn: Turn, { maxOutput, signal }: SendOptions): Promise<Reply> {
    const asked = this.entryOf(turn);
    const answer = await this.client.messages.create(this.request(asked, maxOutput), { signal, maxRetries: 0 });
    const { content, stop_reason, usage } = messageSchema.parse(answer);
    const flaw = FLAWS.get(stop_reason);
    const kept = flaw ? [] : forHistory(content);
    const calls = kept.filter(({ type }) => type === 'tool_use').map((block) => toolUseSchema.parse(block));

    this.history.push(asked);
    if (kept.length > 0) this.history.push({ role: 'assistant', content: kept as ContentBlockParam[] });
    this.callIds = calls.map(({ id }) => id);
    return { text: content.flatMap(({ text }) => text ?? []).join('\n'), calls, usage, flaw };
  }

  private entryOf({ results, text }: Turn): HistoryItem {
    const answers = results.map(
      (result, at): ToolResultBlockParam => ({
        type: 'tool_result',
        tool_use_id: this.callIds[at] ?? '',
        content: result.text,
        ...(result.isError && { is_error: true }),
      }),
    );
    return { role: 'user', content: text ? [...answers, { type: 'text', text }] : answers };
  }

  private request(asked: HistoryItem, maxOutput: number): MessageCreateParamsNonStreaming {
    const { system, tools, topic } = this.opening;
    return {
      model: this.model,
      max_tokens: maxOutput,
      output_config: { effort: topic?.stage === 'fix' ? 'medium' : 'low' },
      tools: tools.map(({ inputSchema, ...tool }) => ({ ...tool, input_schema: { ...inputSchema, type: 'object' } })),
      system: [{ type: 'text', text: system, ...BREAKPOINT }],
      messages: withBreakpoints([...this.history, asked]),
    };
  }
}

export function claudeModel(client: ClaudeClient, id: string, price: Price): Model {
  return { id, price, open: (opening) => new ClaudeConversation(client, id, opening) };
}
