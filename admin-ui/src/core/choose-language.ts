export const LANGUAGES = ['en', 'zh'] as const;
export type Language = (typeof LANGUAGES)[number];

/** The first of these BCP 47 tags that the console speaks. */
export function chooseLanguage(wishes: readonly (string | null)[]): Language {
  const spoken = wishes.map((tag) => LANGUAGES.find((one) => one === tag?.toLowerCase().split('-')[0]));
  return spoken.find(Boolean) ?? 'en';
}
