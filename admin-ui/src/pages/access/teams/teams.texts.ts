import { defineTexts } from '../../../core/texts';

export const texts = defineTexts(
  {
    lead: 'Each member of a team reaches what the team is granted.',
    newTeam: 'New team',
    find: 'Search teams',
    members: 'Members',
    providerGroups: 'Groups at the identity provider',
    providerGroupsHint: 'One on each line. With any, users join and leave by their groups at each single sign-on.',
    follows: (groups: string) => `From the provider’s groups: ${groups}`,
    empty: 'No teams yet',
    emptyHint: 'Grant groups to a team once, and then only add and remove people.',
    deleteEffect: 'Its members keep their accounts, and lose what only this team granted them.',
  },
  {
    lead: '团队的每位成员都可以访问该团队获得授权的内容。',
    newTeam: '新建团队',
    find: '搜索团队',
    members: '成员',
    providerGroups: '身份提供方的用户组',
    providerGroupsHint: '每行一个。填写后，用户每次单点登录时都会按其用户组加入或退出。',
    follows: (groups) => `来自身份提供方的用户组：${groups}`,
    empty: '还没有团队',
    emptyHint: '向团队授权一次分组，之后只需增减成员。',
    deleteEffect: '成员的账户会保留，但会失去仅由此团队授予的权限。',
  },
);
