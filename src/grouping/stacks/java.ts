import { causeAbove } from './header.ts';
import { indentOf, type Language, SETS_UP, sections } from './language.ts';

/** Some servers translate the words: `Causé par : java.io.IOException`. */
const CAUSE =
  /^\s*(?:Caused by: |(?!Suppressed)[^\s\d.:]{2,15}(?: [^\s\d.:]{1,10})? ?: (?=(?:\w+\.){2,20}\w+(?:Exception|Error)\b))/;
const FRAME = /^\s*[^\s\d.(]{1,10} (?:[\w.@-]*\/){0,2}([^\s(]+)\(([^:)]*)(?::(\d+))?\)/;
const INTRODUCTION = /^\s*(?:Caused by:|Exception in thread "[^"]*") /;
const FRAMES_START = /^\s*(?:at (?!\[\w+: )|\.\.\. \d|[^\s\d.(]{1,10} [^\s(]+\([\w$]+\.(?:java|kt):\d)/;
/** The function around a lambda: `lambda$main$0` in Java, `$module$1.invoke` in Kotlin. */
const AROUND_LAMBDA = /lambda\$(\w+)\$\d|\$(\w+)(?:\$\d+)+\.invoke/;
/** A JVM frame does not say which archive it came from, so dependencies are known by their packages. */
const LIBRARY = new RegExp(
  `^(?:${[
    'java|javax|jakarta|jdk|sun|kotlin|kotlinx|scala|groovy|clojure|android|androidx|dalvik|akka|reactor|feign',
    'okhttp3|okio|retrofit2|redis|oracle|lombok|graphql|play|spark|software\\.amazon|ch\\.qos|net\\.(?:sf|bytebuddy)',
    'com\\.(?:sun|android|google|fasterxml|zaxxer|mysql|microsoft|azure|amazonaws|mongodb|squareup|rabbitmq|stripe|auth0)',
    'org\\.(?:apache|springframework|hibernate|eclipse|jboss|glassfish|postgresql|mariadb|sqlite|h2|hsqldb|jooq|jdbi)',
    'org\\.(?:json|yaml|slf4j|junit|assertj|jetbrains|codehaus|aspectj|mybatis|bson|joda|jsoup|quartz|thymeleaf|xnio)',
    'io\\.(?:netty|grpc|vertx|quarkus|micronaut|ktor|javalin|undertow|reactivex|lettuce|micrometer|opentelemetry)',
    'io\\.(?:jsonwebtoken|smallrye|dropwizard|r2dbc|sentry|github\\.resilience4j)',
  ].join('|')})\\.|\\$\\$(?!inlined)|\\$Proxy|\\.access\\$`,
);

/** `com.shop.Cart.total` is in `com/shop/`. */
function folderOfPackage(name: string): string {
  const end = name.lastIndexOf('.', name.lastIndexOf('.') - 1);
  let folder = '';
  for (let start = 0, dot = name.indexOf('.'); dot >= 0 && dot <= end; dot = name.indexOf('.', start)) {
    folder += `${name.slice(start, dot)}/`;
    start = dot + 1;
  }
  return folder;
}

/** Java, Kotlin and the other JVM languages. */
export const java: Language = {
  marker:
    /^\s*(?:at [^\s(]+\((?:[\w$-]+\.\w+(?::-?\d+)?|Native Method|Unknown Source(?::\d+)?|SourceFile:\d+|<generated>)|[^\s\d.(]{1,10} [^\s(]+\([\w$]+\.(?:java|kt):\d+)\)/,

  causes(lines, marked) {
    // The cause of a suppressed exception is indented as far as the frames.
    const frameIndent = Math.max(indentOf(lines[marked] ?? ''), 1);
    const startsCause = (line: string, index: number): boolean =>
      CAUSE.test(line) && indentOf(line) < frameIndent && (index > marked || line.includes('Caused by: '));
    return sections(lines, startsCause)
      .map((section) => causeAbove(section, INTRODUCTION, FRAMES_START))
      .map((cause) => (cause.message === 'null' ? { ...cause, message: '' } : cause))
      .reverse();
  },

  frameAt(stack, index) {
    const [, name, file = '', line] = FRAME.exec(stack[index] ?? '') ?? [];
    if (!name) return undefined;
    const path = file.includes('.') ? folderOfPackage(name) + file : undefined;
    return { path, line: line ? Number(line) : undefined, function: name, inApp: !LIBRARY.test(name) };
  },

  // The compiler numbers lambdas and anonymous classes in the order of the file.
  nameOf: ({ function: name = '' }) =>
    name.replace(
      /lambda\$|\$lambda(?:-\d+)?|\$\d+|\$default|(?<=_closure)\d+|\$(?:HibernateProxy|ByteBuddy)\$\w+/g,
      '',
    ),

  isNameless: ({ function: name = '' }) => SETS_UP.test(AROUND_LAMBDA.exec(name)?.slice(1).find(Boolean) ?? ''),
};
