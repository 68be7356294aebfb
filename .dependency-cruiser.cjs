// Lowest first. A folder may import from the folders before it, so no two folders can import each other.
const layers = [
  'util',
  'config',
  'text',
  'storage',
  'notes',
  'projects',
  'ingest',
  'llm',
  'search',
  'context',
  'sync',
  'learn',
  'compaction',
  'dream',
  'erasure',
  'maintenance',
  'agents',
  'services',
  'api',
  'daemon',
  'client',
  'cli',
  'web',
];

module.exports = {
  forbidden: [
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
    ...layers.slice(0, -1).map((layer, index) => ({
      name: 'imports-run-one-way',
      severity: 'error',
      from: { path: `^src/${layer}/` },
      to: { path: `^src/(${layers.slice(index + 1).join('|')})/` },
    })),
    {
      name: 'the-page-takes-only-types-from-the-daemon',
      severity: 'error',
      from: { path: '^src/web/' },
      to: { path: '^src/(?!web/)', dependencyTypesNot: ['type-only'] },
    },
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
