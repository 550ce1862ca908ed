import { escapeMarkup } from '../formats/text.js';

export interface TestCase {
  readonly name: string;
  readonly file?: string | undefined;
  readonly failure?: { readonly type: string; readonly message: string; readonly detail: string } | undefined;
  readonly skipped?: string | undefined;
}

export function junitXml(suite: string, cases: readonly TestCase[]): string {
  const count = (has: (one: TestCase) => unknown): number => cases.filter(has).length;
  const totals = `tests="${cases.length}" failures="${count((one) => one.failure)}" skipped="${count((one) => one.skipped)}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${totals}>`,
    `  <testsuite name="${escapeMarkup(suite)}" ${totals}>`,
    ...cases.map((one) => `    ${caseXml(suite, one)}`),
    '  </testsuite>',
    '</testsuites>',
    '',
  ].join('\n');
}

function caseXml(suite: string, { name, file, failure, skipped }: TestCase): string {
  const opening = `<testcase classname="${escapeMarkup(file ?? suite)}" name="${escapeMarkup(name)}"`;
  if (skipped !== undefined) return `${opening}><skipped message="${escapeMarkup(skipped)}"/></testcase>`;
  if (failure === undefined) return `${opening}/>`;
  const attributes = `type="${escapeMarkup(failure.type)}" message="${escapeMarkup(failure.message)}"`;
  return `${opening}><failure ${attributes}>${escapeMarkup(failure.detail)}</failure></testcase>`;
}
