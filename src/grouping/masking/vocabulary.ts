/**
 * The words that programmers write in error messages: verbs, adjectives and nouns. A word outside it, in a value's
 * place, is taken for a value, so it leaves out names, goods and places.
 */
export const VOCABULARY_WORDS = `
  abort accept access acquire activate add adjust aggregate allocate allow apply approve arrive assert assign attach
  attempt authenticate authorize ban become begin bind block book bounce bound break broadcast broken build built
  calculate call cancel capture cast catch caught change charge check chosen clean clear close collect commit compare
  compile complete compress compute configure confirm connect consume contain continue convert copy crash create
  deactivate decline decode decompress decrypt deduct delete deliver demote deny deploy deprecate dequeue deserialize
  destroy detect dial disable discard disconnect discover dispatch dispose dispute divide download drain drop
  duplicate edit elect emit enable encode encrypt end enqueue enroll escalate establish evaluate evict exceed exchange
  execute exhaust exist exit expand expect expire export extract fail fetch find finish flush forbid forgotten fork
  forward found fulfil fulfill gave generate get give given go gone got grant handle held hidden hit hold hung ignore
  import include initialize insert inspect install instantiate interrupt introspect invalidate invoke issue join keep
  kill known launch lease leave left listen load lock log look lookup lost made make marshal match merge migrate miss
  mount move need normalize notify obtain open overlap overwrite paid parse pass pause pay perform persist ping place
  poll post prepare print process provision prune publish pull purge push put ran reach read rebalance rebuild receive
  reconcile reconnect recover redeem redirect refresh refund refuse register reindex reject release reload remove
  rename render renew reopen replace replay replicate reply require reschedule reserve reset resize resolve respond
  restart restore resume retrieve retry return reverse revert revoke rollback rotate run sanitize save scale scan schedule
  search see seek seen select send sent serialize serve set settle ship shrink shut shutdown sign skip sold spawn
  split start stolen stop store submit subscribe support suspend sync take taken terminate throttle throw thrown trace
  track transcode transfer transform translate transmit truncate try unlock unmarshal unpack unsubscribe unwrap unzip
  update upgrade upload use validate verify violate void wait wake want watch withdraw write written

  absent active ambiguous anonymous asynchronous bad big blank busy closed compatible concurrent corrupt current daily
  dead deep default denied different dirty domestic eager early empty equal excessive expired explicit external extra
  false fatal forbidden foreign fraudulent free frozen full future global greater heavy high idempotent idle illegal
  immutable inactive inbound incompatible incomplete inconsistent incorrect infinite insecure insufficient internal
  international invalid large late local long low lower main malformed mandatory max maximum min minimum monthly
  multiple mutual narrow negative new nil non null numeric obsolete odd offline ok old online optional outbound
  overdue oversized overweight partial permanent positive present previous primary private public readonly ready
  redundant remote secondary secure short single slow small stable stale stuck temporary true unable unauthorized
  undefined unhealthy unique unknown unsafe unstable upper valid weak wide wrong

  account acl adapter address agent alert algorithm alias allowance amount api app appointment archive area argument
  array asset attachment audience audit auth avatar backend backup balance bank barcode baseline batch bill birthdate
  blob body boolean boundary branch broker bucket budget buffer bundle bus cache calendar callback capacity captcha
  card carrier cart catalog category cause cdn certificate channel char character chargeback checkout checkpoint
  checksum child chunk cipher circuit claim class client clock cluster code codec column command comment compiler
  config conflict constraint consumer container content context contract controller cookie cors cost count country
  coupon cpu credential credit credits cron csrf csv currency cursor customer cycle dashboard data database dataset
  date day db deadline deadlock debit delay delivery dependency deposit depth descriptor destination device dictionary
  digest digit dimension directory discount disk dispatcher dns document domain driver duration element email endpoint
  engine entitlement entity entry enum envelope environment error estimate event executor expiry feature fee field
  file filter fingerprint firewall firmware flag float folder font form format frame fraud ftp fund gateway graph
  graphql group grpc handler handshake hash header health heap heartbeat height history hook host html http https iban
  id identifier identity image inbox index info inode input instance int integer interface interval inventory invoice
  io issuer item job json jwt kernel key keystore label language latency latitude layer layout ldap leader ledger
  length level library license lifetime limit line link list listener locale login longitude loop mail mailbox manager
  manifest map master media member memory message metadata method metric middleware mime mirror mismatch mode model
  module month mutex name namespace network newsletter node nonce number oauth object offset operand operator order
  origin otp outbox output overflow owner package packet page panic parameter parent parser partition passport
  password path pattern payload payout pdf peer percent period phone picture pipe pipeline plan platform plugin pod
  pointer policy pool port postcode precision preference prefix preview price principal priority producer product
  profile program property protocol provider proxy quantity query queue quorum quota quote range rate rating reason
  receipt record reference region registry renderer replica report repository request resource response result review
  revision role room route router row rpc rule runtime salary saml scheduler schema scheme scope score script seat
  secret segment selector semaphore sensor server service setup sftp shard signal signature sitemap size sku slice
  slot sms smtp snapshot socket source space sql ssh ssl sso stack stage startup state statistics status step stock
  storage stream street string subject subtotal suffix summary supplier surname survey swap syntax system table target
  task tax tcp telemetry temperature template tenant text thread threshold thumbnail ticket tier time timeout timer
  timestamp timezone tls token topic total tracker transport tunnel tuple type udp unit upstream uri url usage user
  uuid value variable vat vault vendor version video view volume wallet warehouse warning watchdog webhook websocket
  week weight width window worker workflow xml yaml year zip zone`;

/** Services that programs depend on. Which of them failed is part of a bug. */
export const SERVICE_WORDS = `
  adyen algolia aws azure bigquery braintree cassandra clickhouse cloudflare consul datadog dhl docker dynamodb
  elasticsearch etcd fedex firebase firestore gcs github gitlab google hubspot kafka keycloak kinesis klarna
  kubernetes mailchimp mailgun mariadb memcached mongo mongodb mysql nats nginx okta openai opensearch paypal postgres
  postgresql pubsub rabbitmq redis salesforce sendgrid ses shopify slack snowflake sns solr spanner sqlite sqs stripe
  twilio zendesk`;
