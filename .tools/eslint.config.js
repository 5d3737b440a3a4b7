// `make lint` copies this file beside the packages in .cache/js. Paths start at the top of the project.
import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['.cache/', 'bin/', '**/pagescript/bundle.js'] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ['error', 'smart'],
      'no-eval': 'error',
      'no-implied-eval': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  {
    files: ['**/*.js', '**/*.jsx'],
    languageOptions: { globals: globals.browser, parserOptions: { ecmaFeatures: { jsx: true } } },
  },
  { files: ['**/testdata/apps/roles.js'], languageOptions: { sourceType: 'script' } },
  { files: ['**/*.mjs', '**/*.cjs'], languageOptions: { globals: globals.node } },
];
