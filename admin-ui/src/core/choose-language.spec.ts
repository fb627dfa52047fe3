import { chooseLanguage } from './choose-language';

test.each([
  [['zh-TW', 'en'], 'zh'],
  [[null, 'de-DE', 'EN-gb', 'zh'], 'en'],
  [['zhx', 'fr'], 'en'],
  [[], 'en'],
])('%j gives %s', (wishes, language) => {
  expect(chooseLanguage(wishes)).toBe(language);
});
