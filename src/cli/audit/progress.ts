export { withProgress } from '../progress.ts';
