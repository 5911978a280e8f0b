import { SERVICE_WORDS, VOCABULARY_WORDS } from './vocabulary.ts';

const setOf = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));

/** What follows one of these says which failure it was: `reason=timeout`, `code: "card_declined"`. */
export const NAMES_A_CODE = setOf(`
  code errcode errorcode error_code errno sqlstate status statuscode status_code http_status reason kind signal
  op operation table column constraint queue topic dependency upstream`);

/** What follows one of these is the text of another error. */
export const NAMES_AN_ERROR = setOf('error err exception cause message msg desc description detail details');

/** What follows one of these is a name in the program or its schema, and no user's data. */
export const NAMES_CODE = setOf(`
  column columns constraint table relation index schema database collection sequence field fields attribute property
  method function class module package bean symbol constant variable var argument parameter param key setting
  option flag header template reading invoke because type queue topic bucket service dependency upstream backend role
  permission scope extension job task breaker handler resolver mutation migration trigger procedure keyerror`);

/** So is what follows one of these in quotes or brackets, or as a dotted name: `Route [orders.show] not defined`. */
export const NAMES_A_PART = setOf(`
  view route endpoint binding placeholder partial layout component provider policy guard driver connection disk
  command namespace plugin filter middleware entity model relationship association action controller config
  configuration section env object`);

/** So is what follows one of these pairs. */
export const LEADS_TO_A_DEPENDENCY = setOf(`
  connect_to connecting_to connection_to request_to call_to talking_to waiting_for response_from reply_from
  timeout_from error_from export_to publish_to sync_with value_for reverse_for`);

/** What follows one of these is someone's data. */
export const NAMES_A_VALUE = setOf(`
  user username login customer client account member tenant owner author recipient sender buyer seller guest patient
  student employee coupon voucher product item sku slug tag city id token bearer password secret host hostname
  passenger subscriber merchant player visitor applicant candidate attendee assignee holder reviewer shopper borrower
  team organization organisation org company workspace project campaign promo article playlist album booking
  of for by from to`);

/** So is what follows one of these as a verb: `could not notify kwame`. */
export const ACTS_ON_A_VALUE = setOf('notify invite remind email charge bill refund reserve book ship');

/** What follows one of these is part of the sentence, however rare the word. */
export const LEADS_TO_PROSE = setOf(`
  a an the no not never is are was were be been has have cannot can't couldn't must should will would could can may
  missing invalid unknown unsupported unexpected bad empty illegal malformed duplicate failed too
  before after during without while acquire build compile flush initialize mount reach restart spawn start stop`);

/** A `to` after one of these leads to a verb. */
export const LEADS_TO_A_VERB = setOf(`
  failed failure fail fails failing unable able trying tried attempt attempted attempting going about need needs
  refused refusing allowed permission has have how ready`);

export const ENVIRONMENTS = setOf('prod production preprod staging stg dev development qa uat');

export const UNITS = setOf(`
  b kb mb gb tb kib mib gib tib byte bytes ns us µs ms s sec secs second seconds millisecond milliseconds
  min mins minute minutes h hour hours day days am pm`);

/** Short words of other languages in the Latin alphabet, whose sentences the vocabulary cannot judge. */
export const NOT_ENGLISH = setOf(`
  el se los las del al para por una que não nao uma der das ist nicht für und beim wurde kein keine le les est pas une
  pour des du il di della non het een niet voor nie jest för inte не для при`);

/** Services, standards and types whose names hold digits. */
export const TERM_WITH_DIGITS =
  /^(?:s3|ec2|route53|auth0|neo4j|k8s|i18n|oauth2|2fa|3ds|x509|md5|sha-?(?:1|256|512)|crc32|base64|utf-?(?:8|16)|ipv[46]|http[23]|tlsv?1\.\d|(?:u?int|float)(?:8|16|32|64))$/;

export const GRAMMAR = setOf(`
  a about above after again against ago all already also always an and another any anymore are as at away back be
  because been before behind below between beyond both but by can cannot could did do does done down due during each
  either else enough even ever every few first for from had has have here how if in inside instead into is it its
  just last least less many may more most much must neither never next no none nor not nothing now of off on once one
  only or other our out outside over past per please same shall should since so some soon still such than that the
  their then there these this those through to too twice two under unless until up upon us via was we were what when
  where whether which while who why will with within without would yet you your zero
  can't couldn't didn't doesn't don't hasn't isn't wasn't won't`);

export const SERVICES = setOf(SERVICE_WORDS);
const VOCABULARY = setOf(VOCABULARY_WORDS);

const ENDING = /^[a-z]{2,}(?:ed|ing|[st]ions?|ments?|[ai]ble|it(?:y|ies)|[ae]nces?|ness|ly|ive|ous|ful|less)$/;

const INFLECTION = /(?:ies|es|s|ed|ing)$/;
const COMMON = new Set([
  ...GRAMMAR,
  ...VOCABULARY,
  ...SERVICES,
  ...NAMES_A_CODE,
  ...NAMES_AN_ERROR,
  ...NAMES_CODE,
  ...NAMES_A_VALUE,
  ...ACTS_ON_A_VALUE,
  ...LEADS_TO_PROSE,
]);

function isInflected(word: string): boolean {
  const stem = word.replace(INFLECTION, '');
  return stem.length > 2 && stem !== word && [stem, `${stem}e`, `${stem}y`].some((form) => VOCABULARY.has(form));
}

export function isKnown(word: string): boolean {
  return COMMON.has(word) || isInflected(word);
}

/** Whether a word reads as part of an English message. The ending proves nothing for a short name, like `Ahmed`. */
export function isCommon(word: string, mayBeName: boolean): boolean {
  if (isKnown(word)) return true;
  if (/[-_]/.test(word)) return word.split(/[-_]/).every((part) => isCommon(part, mayBeName));
  return (!mayBeName || word.length > 8) && ENDING.test(word);
}
