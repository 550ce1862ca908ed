export { digest, identityOf } from '../adapters/identity.js';
