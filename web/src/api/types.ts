import type { components } from "./schema";

type Schemas = components["schemas"];

export type Accuracy = Schemas["Accuracy"];
export type Granted = Schemas["Granted"];
export type FileCard = Schemas["FileCard"];
export type FileGame = Schemas["FileGame"];
export type GameInfo = Schemas["GameInfo"];
export type GameReview = Schemas["GameReview"];
export type GameView = Schemas["GameView"];
export type Job = Schemas["Job"];
export type Level = Schemas["Level"];
export type LikelyMove = Schemas["LikelyMove"];
export type LineRequest = Schemas["LineRequest"];
export type LineReviewRequest = Schemas["LineReviewRequest"];
export type ListedGame = Schemas["ListedGame"];
export type MapPoint = Schemas["MapPoint"];
export type Me = Schemas["Me"];
export type MoveQuality = Schemas["MoveQuality"];
export type Player = Schemas["Player"];
export type PlayerCard = Schemas["PlayerCard"];
export type PlayPosition = Schemas["Position"];
export type PlyInsight = Schemas["PlyInsight"];
export type Profile = Schemas["Profile"];
export type Refusal = Schemas["Error"];
export type ReviewedPly = Schemas["ReviewedPly"];
export type ReviewSummary = Schemas["ReviewSummary"];
export type SideInsight = Schemas["SideInsight"];
export type Similar = Schemas["Similar"];
export type SocketMessage = Schemas["SocketMessage"];
export type StyleMatch = Schemas["StyleMatch"];
export type Trait = Schemas["Trait"];
export type TraitLine = Schemas["TraitLine"];

export type Colour = NonNullable<GameView["you"]>;
export const COLOURS = ["white", "black"] as const satisfies Colour[];

/** The ratings of each entry in `PlyInsight.by_rating`. */
export const RATINGS = [800, 1100, 1400, 1700, 2000, 2300, 2600] as const;

/** What a page says of its viewer. It goes with every request, and the server decides what they get. */
export interface Claims {
  viewer?: string;
  playing?: string;
}
