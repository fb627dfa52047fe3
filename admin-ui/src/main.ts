import { Component } from '@angular/core';
import { bootstrapApplication } from '@angular/platform-browser';

@Component({ selector: 'tw-root', template: '<h1>Toolway</h1>' })
class Root {}

await bootstrapApplication(Root);
