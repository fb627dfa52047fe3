import { defineTexts } from '../../../core/texts';

export const texts = defineTexts(
  {
    lead: 'Each member of a team reaches what the team is granted.',
    newTeam: 'New team',
    find: 'Search teams',
    members: 'Members',
    empty: 'No teams yet',
    emptyHint: 'Grant groups to a team once, and then only add and remove people.',
    deleteEffect: 'Its members keep their accounts, and lose what only this team granted them.',
  },
  {
    lead: '团队的每位成员都可以访问该团队获得授权的内容。',
    newTeam: '新建团队',
    find: '搜索团队',
    members: '成员',
    empty: '还没有团队',
    emptyHint: '向团队授权一次分组，之后只需增减成员。',
    deleteEffect: '成员的账户会保留，但会失去仅由此团队授予的权限。',
  },
);
