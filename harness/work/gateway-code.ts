export { commandParts, importNames, importResolver, sourcesFrom } from '../adapters/gateway-code.js';
