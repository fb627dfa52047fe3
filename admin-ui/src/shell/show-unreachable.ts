import { inject } from '@angular/core';
import { RedirectCommand, Router, type NavigationError } from '@angular/router';

/** A page's code cannot be fetched while the hub is down, nor after an upgrade has renamed its file. */
export function showUnreachable({ url, error }: NavigationError): RedirectCommand {
  console.warn(error);
  return new RedirectCommand(inject(Router).parseUrl('/unreachable'), { browserUrl: url });
}
