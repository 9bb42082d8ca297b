const LANGUAGES = ["javascript", "javascriptreact", "typescript", "typescriptreact"];

/** What phog serves. Other schemes hold copies, such as the old side of a diff. */
export const DOCUMENTS = ["file", "untitled"].flatMap((scheme) => LANGUAGES.map((language) => ({ scheme, language })));
