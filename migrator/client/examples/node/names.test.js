import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { mapping, slotOf } from './names.js';

const vectors = JSON.parse(readFileSync(new URL('../../../../docs/internals/name-vectors.json', import.meta.url), 'utf8'));
const bytes = (text) => Buffer.from(text, 'latin1');

for (const { names, ...plan } of vectors) {
  for (const [oldName, newName, slot] of names) {
    test(`${JSON.stringify(oldName)} becomes ${JSON.stringify(newName)}`, () => {
      const renamed = mapping(plan)(bytes(oldName));
      assert.deepEqual(renamed, newName && bytes(newName));
      assert.equal(renamed ? slotOf(renamed) : undefined, slot);
    });
  }
}
