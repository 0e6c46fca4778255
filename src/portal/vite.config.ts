import { defineConfig } from 'vite';

export default defineConfig({
  base: './',
  logLevel: 'warn',
  build: {
    outDir: '../../dist/portal',
    emptyOutDir: true,
    assetsDir: 'docs',
    // The content security policy allows no `data:` address.
    assetsInlineLimit: 0,
    target: 'esnext',
    cssTarget: 'chrome140',
    license: { fileName: 'licenses.md' },
  },
});
