import { inject } from '@angular/core';
import { Router, type CanActivateFn } from '@angular/router';
import { tabNote } from './tab-note';

/** What a server's authorization server has sent the user back with, until the page of connections hands it in. */
export const serverAnswer = tabNote<string>('server-answer');

/**
 * Takes the answer out of the address before a sign-in could carry it along in a query.
 * It reads the browser's own fragment, since the router's has lost its escapes.
 */
export const keepServerAnswer: CanActivateFn = () => {
  if (location.hash) serverAnswer.write(location.hash.slice(1));
  return inject(Router).parseUrl('/connections');
};
