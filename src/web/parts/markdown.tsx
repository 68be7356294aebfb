import { Marked, type MarkedToken, type Token, type Tokens } from 'marked';
import { type ComponentChildren, h } from 'preact';
import { useMemo } from 'preact/hooks';

/** Where a link within the memory leads, by its text in the source. */
type Resolve = (source: string) => string | undefined;

const marked = new Marked({
  breaks: true,
  extensions: [
    {
      name: 'wikiLink',
      level: 'inline',
      start: (source) => source.indexOf('[['),
      tokenizer(source) {
        const [raw, name, alias] = /^\[\[([^\]\n|]+)(?:\|([^\]\n]*))?\]\]/.exec(source) ?? [];
        const text = alias || name;
        return raw ? { type: 'link', raw, href: '', text, tokens: [{ type: 'text', raw, text }] } : undefined;
      },
    },
  ],
});

function link({ raw, href, tokens }: Tokens.Link, resolve: Resolve): ComponentChildren {
  const [inside, label] = [resolve(raw), elements(tokens, resolve)];
  if (inside) return <a href={inside}>{label}</a>;
  if (!/^(?:https?:\/\/|mailto:)/i.test(href)) return raw;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {label}
    </a>
  );
}

function table({ header, rows }: Tokens.Table, resolve: Resolve): ComponentChildren {
  const row = (cells: Tokens.TableCell[], tag: string) =>
    h(
      'tr',
      null,
      cells.map((cell) => h(tag, null, elements(cell.tokens, resolve))),
    );
  return (
    <table>
      <thead>{row(header, 'th')}</thead>
      <tbody>{rows.map((cells) => row(cells, 'td'))}</tbody>
    </table>
  );
}

/** Whatever is not listed here, HTML and images above all, is shown as the text that it was written as. */
function element(token: MarkedToken, resolve: Resolve): ComponentChildren {
  switch (token.type) {
    case 'space':
      return null;
    case 'heading':
      return h(`h${Math.min(6, Math.max(3, token.depth + 1))}`, null, elements(token.tokens, resolve));
    case 'paragraph':
      return <p dir="auto">{elements(token.tokens, resolve)}</p>;
    case 'strong':
    case 'em':
    case 'del':
      // To a programmer, __init__ is a name, and ~/a or ~/b are folders.
      if (/^(?:_\w+_$|~[^~])/.test(token.raw)) return token.raw;
      return h(token.type, null, elements(token.tokens, resolve));
    case 'blockquote':
      return <blockquote>{elements(token.tokens, resolve)}</blockquote>;
    case 'list':
      return h(
        token.ordered ? 'ol' : 'ul',
        token.ordered ? { start: token.start } : null,
        elements(token.items, resolve),
      );
    case 'list_item':
      return <li>{elements(token.tokens, resolve)}</li>;
    case 'code':
      return <pre>{token.text}</pre>;
    case 'codespan':
      return <code>{token.text}</code>;
    case 'br':
    case 'hr':
      return h(token.type, null);
    case 'link':
      return link(token, resolve);
    case 'table':
      return table(token, resolve);
    case 'text':
      return token.tokens ? elements(token.tokens, resolve) : token.text;
    case 'escape':
      return token.text;
    case 'html':
      return token.block ? <pre>{token.raw.trimEnd()}</pre> : token.raw;
    default:
      return token.raw;
  }
}

const elements = (tokens: Token[], resolve: Resolve): ComponentChildren[] =>
  tokens.map((token) => element(token as MarkedToken, resolve));

/** Runs of marks that no writer means, and on which a Markdown parser takes minutes or runs out of stack. */
const isUnparsable = (text: string): boolean =>
  /(?:[>*+-][ \t]*){40}[^-*\s|]/.test(text) ||
  text.split(/\n\s*\n/).some((block) => (block.match(/[*_~[`<]/g)?.length ?? 0) > 1000);

export function Markdown({ text, resolve = () => undefined }: { text: string; resolve?: Resolve }) {
  const tokens = useMemo(() => {
    try {
      return isUnparsable(text) ? undefined : marked.lexer(text);
    } catch {
      return undefined;
    }
  }, [text]);
  return <div class="prose">{tokens ? elements(tokens, resolve) : <pre>{text}</pre>}</div>;
}
