import { quoted } from '../format.js';
import { useLoad } from '../state/load.js';
import { hrefTo } from '../state/route.js';

const ID = /(?<![\w/])([mtd][0-9a-f]{12})(?![\w/]|\.md)/;

const MemoryLink = ({ id }: { id: string }) => {
  const text = useLoad('web.memories', { ids: [id] }).data?.items[0]?.text;
  return <a href={hrefTo('memories', { id })}>{text ? quoted(text) : id}</a>;
};

/** A warning of the daemon's. Those name memories and dreams by id, which here become words and links. */
export const Warning = ({ text }: { text: string }) => (
  <p>
    {text.split(ID).map((part, at) => {
      if (at % 2 === 0) return part;
      return part.startsWith('d') ? (
        <a key={at} href={hrefTo('dreams', { id: part })}>
          {part}
        </a>
      ) : (
        <MemoryLink key={at} id={part} />
      );
    })}
  </p>
);
