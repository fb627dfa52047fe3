import { provideBrowserGlobalErrorListeners } from '@angular/core';
import { bootstrapApplication } from '@angular/platform-browser';
import { provideRouter, withComponentInputBinding, withNavigationErrorHandler } from '@angular/router';
import { connectClient } from './core/connect-client';
import { routes } from './routes';
import { Root } from './shell/root';
import { showUnreachable } from './shell/show-unreachable';

connectClient();
await bootstrapApplication(Root, {
  providers: [
    provideBrowserGlobalErrorListeners(),
    provideRouter(routes, withComponentInputBinding(), withNavigationErrorHandler(showUnreachable)),
  ],
});
