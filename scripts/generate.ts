import { writeFileSync } from 'node:fs';
import { openApiYaml } from '../src/api/openapi.js';

writeFileSync(new URL('../openapi.yaml', import.meta.url), openApiYaml());
