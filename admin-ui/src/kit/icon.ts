import { Component, effect, ElementRef, inject, input } from '@angular/core';
import * as lucide from 'lucide';

const ICONS = {
  activity: lucide.Activity,
  add: lucide.Plus,
  alert: lucide.CircleAlert,
  audit: lucide.ScrollText,
  authorization: lucide.ShieldCheck,
  back: lucide.ArrowLeft,
  check: lucide.Check,
  close: lucide.X,
  connection: lucide.Link,
  copy: lucide.Copy,
  delete: lucide.Trash2,
  download: lucide.Download,
  edit: lucide.Pencil,
  endpoint: lucide.Plug,
  expand: lucide.ChevronDown,
  file: lucide.FileText,
  fit: lucide.Ruler,
  group: lucide.Layers,
  history: lucide.History,
  info: lucide.Info,
  key: lucide.KeyRound,
  language: lucide.Languages,
  lock: lucide.Lock,
  log: lucide.SquareTerminal,
  menu: lucide.Menu,
  more: lucide.Ellipsis,
  next: lucide.ChevronRight,
  ok: lucide.CircleCheck,
  overview: lucide.LayoutDashboard,
  pause: lucide.Pause,
  pin: lucide.Pin,
  play: lucide.Play,
  power: lucide.Power,
  previous: lucide.ChevronLeft,
  refused: lucide.CircleX,
  registry: lucide.PackageSearch,
  restart: lucide.RotateCw,
  review: lucide.FileDiff,
  search: lucide.Search,
  server: lucide.Server,
  settings: lucide.Settings,
  signIn: lucide.LogIn,
  signOut: lucide.LogOut,
  start: lucide.Rocket,
  stop: lucide.Square,
  team: lucide.Users,
  test: lucide.FlaskConical,
  theme: lucide.SunMoon,
  token: lucide.Braces,
  tool: lucide.Wrench,
  up: lucide.ArrowUp,
  upload: lucide.Upload,
  user: lucide.User,
  view: lucide.Eye,
  warning: lucide.TriangleAlert,
};

export type IconName = keyof typeof ICONS;

@Component({
  selector: 'tw-icon',
  template: '',
  host: { 'aria-hidden': 'true' },
  styles: `
    :host {
      display: inline-flex;
      flex: none;
      width: var(--icon-size, 18px);
      height: var(--icon-size, 18px);
      vertical-align: middle;
    }
  `,
})
export class Icon {
  readonly name = input.required<IconName>();

  constructor() {
    const host = inject<ElementRef<HTMLElement>>(ElementRef).nativeElement;
    const size = { width: '100%', height: '100%', 'stroke-width': 1.8 };
    effect(() => host.replaceChildren(lucide.createElement(ICONS[this.name()], size)));
  }
}
