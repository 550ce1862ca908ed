import { expect, test } from 'vitest';
import { junitXml } from './junit.js';
import { page } from './page.js';

/** The `Char` production of XML 1.0. */
const XML_TEXT = /^[\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]*$/u;

test('any text leaves a report and a page well-formed', () => {
  const text = 'a\uffff\ufffe\udc00\ud800 \0\x1b\x0c]]></b>"& 😀';
  const failure = { type: text, message: text, detail: text };
  const xml = junitXml(text, [
    { name: text, file: text, failure },
    { name: text, skipped: text },
  ]);
  for (const markup of [xml, page(text, text)]) {
    expect(markup).toMatch(XML_TEXT);
    expect(markup).toContain('a���� ���]]&#62;&#60;/b&#62;&#34;&#38; 😀');
  }
});
