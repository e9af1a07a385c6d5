// retag's pattern language and Redis Cluster's slots. Names are Buffers; inside, each byte is one latin1 character.

const TOKEN = /\\x([0-9a-fA-F]{2})|\\([<\\])|<([\w-]+)(\*|%\d+)?>|([^])/g;

function crc16(bytes) {
  let crc = 0;
  for (const byte of bytes) {
    crc ^= byte << 8;
    for (let bit = 0; bit < 8; bit++) crc = (crc & 0x8000 ? (crc << 1) ^ 0x1021 : crc << 1) & 0xffff;
  }
  return crc;
}

export function slotOf(name) {
  const open = name.indexOf('{');
  const close = open < 0 ? -1 : name.indexOf('}', open + 1);
  return crc16(close > open + 1 ? name.subarray(open + 1, close) : name) % 16384;
}

/** Reads "0-5460,9000" into a Set. */
export function slotSet(ranges) {
  const slots = new Set();
  for (const range of ranges.split(',').filter(Boolean)) {
    const [first, last = first] = range.split('-').map(Number);
    for (let slot = first; slot <= last; slot++) slots.add(slot);
  }
  return slots;
}

/** Splits a pattern into { byte } and { name, suffix } tokens. */
function tokens(pattern) {
  return [...Buffer.from(pattern).toString('latin1').matchAll(TOKEN)].map(([, hex, escaped, name, suffix = '', plain]) =>
    name ? { name, suffix } : { byte: hex ? parseInt(hex, 16) : (escaped ?? plain).charCodeAt(0) },
  );
}

/** Returns a function from a name to a Map of its parts, or to null. */
function matcher(pattern) {
  const all = tokens(pattern);
  const names = all.filter((token) => token.name).map((token) => token.name);
  const piece = ({ byte, name, suffix }) => {
    if (!name) return `\\x${byte.toString(16).padStart(2, '0')}`;
    return suffix === '*' ? '([^]*)' : '([^:]+?)';
  };
  const regex = new RegExp(`^${all.map(piece).join('')}$`);
  return (text) => {
    const found = regex.exec(text);
    return found && new Map(names.map((name, i) => [name, found[i + 1]]));
  };
}

function fill(template, parts) {
  const piece = ({ byte, name, suffix }) => {
    if (!name) return String.fromCharCode(byte);
    const part = parts.get(name);
    return suffix.startsWith('%') ? crc16(Buffer.from(part, 'latin1')) % Number(suffix.slice(1)) : part;
  };
  return Buffer.from(template.map(piece).join(''), 'latin1');
}

/** Turns the gate's plan into a function from an old name to its new name, or to null if it does not move. */
export function mapping({ keep, rules }) {
  const kept = (keep ?? []).map(matcher);
  const moves = rules.map(({ from, to }) => ({ match: matcher(from), template: tokens(to) }));
  return (name) => {
    const text = name.toString('latin1');
    if (text.startsWith('retag:') || kept.some((match) => match(text))) return null;
    for (const { match, template } of moves) {
      const parts = match(text);
      if (parts) return fill(template, parts);
    }
    return null;
  };
}
