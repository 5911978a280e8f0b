import { clip } from '../text/clip.ts';
import { redact } from '../text/redact.ts';
import { escapeHtml, forTerminal } from '../text/render.ts';
import type { Card } from './card.ts';

/** More cards than this for one space in one run are a flood. */
const MAX_SEPARATE_CARDS = 5;
const MAX_TITLE = 200;
const MAX_TEXT = 1500;
const MAX_LIST_ITEMS = 25;
/** Chat takes 32,000 bytes a message; the rest is for the card around the list. */
const MAX_LIST_BYTES = 28_000;

const RED = '#d93025';
const AMBER = '#b06000';
const GREEN = '#188038';
const BLUE = '#1a73e8';
const GREY = '#5f6368';

/** Most urgent first, which is the order of a digest. */
const KINDS: Record<Card['kind'], { heading: string; colour: string }> = {
  failure: { heading: 'Run failed', colour: RED },
  incident: { heading: 'Incident', colour: RED },
  regression: { heading: 'Regression', colour: AMBER },
  blocked: { heading: 'Fixes are blocked', colour: AMBER },
  undeployed: { heading: 'Fix not deployed', colour: AMBER },
  persists: { heading: 'Closed, but still failing', colour: AMBER },
  growth: { heading: 'Growing', colour: AMBER },
  handoff: { heading: 'Needs a person', colour: AMBER },
  pull: { heading: 'Pull request', colour: GREEN },
  patch: { heading: 'Patch', colour: GREEN },
  issue: { heading: 'New issue', colour: BLUE },
  benign: { heading: 'Closed as harmless', colour: GREY },
};

/** The body of one webhook request. */
export type ChatMessage = object;

const urgency = (card: Card): number => Object.keys(KINDS).indexOf(card.kind);
const linkOf = (card: Card): string | undefined => card.url?.match(/^https?:\/\/[^\s"<>]{1,1000}$/)?.[0];
const titleOf = (card: Card): string => escapeHtml(forTerminal(clip(redact(card.title), MAX_TITLE)));
const paragraph = (text: string): object => ({ textParagraph: { text } });

function badge({ kind }: Card): string {
  return `<font color="${KINDS[kind].colour}"><b>${KINDS[kind].heading}</b></font>`;
}

/** Untrusted text goes only in paragraphs: they are HTML, which can be escaped. A message's own text cannot. */
function message(summary: string, widgets: object[]): ChatMessage {
  return {
    fallbackText: `logmend: ${summary}`,
    cardsV2: [{ cardId: 'logmend', card: { sections: [{ widgets }] } }],
  };
}

function single(card: Card): ChatMessage {
  const url = linkOf(card);
  const text = escapeHtml(clip(redact(card.text), MAX_TEXT)).replaceAll('\n', '<br>');
  return message(KINDS[card.kind].heading, [
    paragraph(`${badge(card)}<br><b>${titleOf(card)}</b>`),
    ...(text ? [paragraph(text)] : []),
    ...(url ? [{ buttonList: { buttons: [{ text: 'Open', onClick: { openLink: { url } } }] } }] : []),
  ]);
}

function list(summary: string, cards: readonly Card[]): ChatMessage {
  const items = cards
    .toSorted((a, b) => urgency(a) - urgency(b))
    .slice(0, MAX_LIST_ITEMS)
    .map((card) => {
      const url = linkOf(card);
      const href = url?.replaceAll('&', '&amp;');
      return paragraph(`${badge(card)} ${href ? `<a href="${href}">${titleOf(card)}</a>` : titleOf(card)}`);
    });
  while (Buffer.byteLength(JSON.stringify(items)) > MAX_LIST_BYTES) items.pop();
  const rest = cards.length > items.length ? [paragraph(`and ${cards.length - items.length} more`)] : [];
  return message(summary, [paragraph(`<b>${summary}</b>`), ...items, ...rest]);
}

/** What one space is sent for one run. A failure keeps its own red card, whatever else happened. */
export function chatMessages(cards: readonly Card[]): ChatMessage[] {
  const failure = cards.find((card) => card.kind === 'failure');
  const others = cards.filter((card) => card !== failure);
  const benign = others.filter((card) => card.kind === 'benign');
  const news = others.filter((card) => card.kind !== 'benign');
  const first = failure ? [single(failure)] : [];
  if (news.length > MAX_SEPARATE_CARDS) return [...first, list(`${others.length} updates`, others)];
  const closes = benign.length > 1 ? [list(`${benign.length} errors closed as harmless`, benign)] : benign.map(single);
  return [...first, ...news.map(single), ...closes];
}
