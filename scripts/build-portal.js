import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

/** esbuild is a static program, so this runs on any base image. */
export async function buildPortal(outdir) {
  const { metafile } = await build({
    entryPoints: ['index.html', 'logo.svg', 'main.tsx', 'styles/index.css'].map((file) => `src/portal/${file}`),
    entryNames: '[name]',
    outdir,
    loader: { '.html': 'copy', '.svg': 'copy' },
    bundle: true,
    splitting: true,
    format: 'esm',
    minify: true,
    metafile: true,
  });

  // The bundled packages ask that their licences go with every copy.
  const packages = Object.keys(metafile.inputs).flatMap(
    (path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [],
  );
  const licences = [...new Set(packages)].map((folder) => {
    const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    return `${folder.split('node_modules/').at(-1)}\n\n${readFileSync(`${folder}/${file}`, 'utf8')}`;
  });
  writeFileSync(`${outdir}/licences.txt`, licences.join('\n\n'));
}
