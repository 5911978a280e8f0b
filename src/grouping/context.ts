/** The request and the process that an event came from, as far as its log says. No field is redacted. */
export interface EventContext {
  method?: string;
  /** The route's pattern where the log gives one, else the request's path. It never holds a query. */
  route?: string;
  /** The request's id, or else its trace's. */
  requestId?: string;
  /** The host that a failed call went to. */
  upstream?: string;
  /** The instance, pod, dyno or process. */
  instance?: string;
  /** A hash of the user's id or address, which serves only to count users. */
  user?: string;
}
