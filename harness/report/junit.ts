import { html, type Markup } from './page.js';

export interface TestCase {
  readonly name: string;
  readonly file?: string | undefined;
  readonly failure?: { readonly type: string; readonly message: string; readonly detail: string } | undefined;
  readonly skipped?: string | undefined;
}

export function junitXml(suite: string, cases: readonly TestCase[]): string {
  const count = (has: (one: TestCase) => unknown): number => cases.filter(has).length;
  const totals = html`tests="${cases.length}" failures="${count((one) => one.failure)}" skipped="${count((one) => one.skipped)}"`;
  return html`<?xml version="1.0" encoding="UTF-8"?>
<testsuites ${totals}>
  <testsuite name="${suite}" ${totals}>
${cases.map((one) => html`    ${caseXml(suite, one)}\n`)}  </testsuite>
</testsuites>
`.source;
}

function caseXml(suite: string, { name, file, failure, skipped }: TestCase): Markup {
  const opening = html`<testcase classname="${file ?? suite}" name="${name}"`;
  if (skipped !== undefined) return html`${opening}><skipped message="${skipped}"/></testcase>`;
  if (failure === undefined) return html`${opening}/>`;
  return html`${opening}><failure type="${failure.type}" message="${failure.message}">${failure.detail}</failure></testcase>`;
}
